"""What an author does at home, with no server and no store."""
