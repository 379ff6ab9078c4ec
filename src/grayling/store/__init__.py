"""The formats that Grayling writes, and reads back."""
