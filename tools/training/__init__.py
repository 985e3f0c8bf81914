"""Trains the bundled models. train.py and train_guide.py are the commands."""
