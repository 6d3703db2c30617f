"""Checkpoint files, read and written one tensor at a time."""

from msjax.checkpoint.ckpt import read_ckpt, write_ckpt
from msjax.checkpoint.files import CheckpointError
from msjax.checkpoint.safe_tensors import read_safetensors, write_safetensors
from msjax.checkpoint.trees import load, load_into, save
