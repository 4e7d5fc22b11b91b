"""Reading the two sides of a change from a repository, as git itself would compare them."""
