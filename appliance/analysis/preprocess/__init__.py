"""From a picture of a page to its ink."""
