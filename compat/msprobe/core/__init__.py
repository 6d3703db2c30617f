"""What msprobe shares between frameworks."""
