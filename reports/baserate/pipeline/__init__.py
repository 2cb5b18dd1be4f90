"""Joins the steps: `counting` up to the store, `analysis` after it, and a module for each whole job."""
