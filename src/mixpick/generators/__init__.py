"""The eleven families of synthetic series, and what draws windows from them."""
