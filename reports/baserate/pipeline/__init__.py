"""Joins the steps: `update` up to the store, `analyse` after it, and a module for each whole job."""
