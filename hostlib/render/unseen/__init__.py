"""What a forge's own line diff cannot show, and so is worth a comment."""
