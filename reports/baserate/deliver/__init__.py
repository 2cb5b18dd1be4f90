"""Takes a finished report to its readers: into files, and through each channel to those who are due."""
