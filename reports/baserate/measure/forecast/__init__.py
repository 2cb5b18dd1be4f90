"""What a day's confusion matrix will be once its labels are in.

`chain_ladder` tells it from the labels so far, and `calibration` from the scores. Both give `Expected` cells.
"""
