# A model that has no message of its own, such as that of a user's stage.
int64 version
uint8[] data  # its fields, as a NumPy .npz archive
