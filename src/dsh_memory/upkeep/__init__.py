"""What a person does to the store by hand, and how it stands."""
