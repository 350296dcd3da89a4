"""Checks that the appliance is fit for casework, for `inkstand doctor` and the status page."""
