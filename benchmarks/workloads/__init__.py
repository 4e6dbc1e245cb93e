"""One module for each workload. It makes its data on first use, under data/."""
