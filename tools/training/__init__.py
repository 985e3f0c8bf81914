"""Trains the bundled models. train_faces.py and train_photo.py are the commands."""
