"""The files of a store, and the one way to change them."""
