"""The `.proto` files of DOS Arena, and the code generated from them by `make proto`."""
