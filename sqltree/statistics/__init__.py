"""What a method may ask about the rows, the form of the answers, and tests of significance."""
