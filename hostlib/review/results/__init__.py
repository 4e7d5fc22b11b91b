"""What a review gives its caller, and what can be asked of that without parsing again."""
