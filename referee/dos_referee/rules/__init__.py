"""Both editions of DOS, as pure state. docs/rules.md is the text that this code follows."""
