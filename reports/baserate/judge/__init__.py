"""Step 4: metrics become verdicts and findings. Pure functions; a finding is data with a sentence."""
