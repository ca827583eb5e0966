"""What every job stands on: tiles over cores and devices, and files in and out."""
