"""Tests that fit a model once, and put several questions to it."""
