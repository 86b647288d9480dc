"""What a tree learns: classes, a quantity, or several targets at once."""
