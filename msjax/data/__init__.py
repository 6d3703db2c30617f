"""Host-side maths for images, text and audio, on NumPy arrays."""
