"""Every metric, each declared once with `@metric`, in the module for what it is computed from."""
