"""What other tools load through their entry points. The package itself imports none of it."""
