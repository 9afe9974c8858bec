"""Tests of bindings/python."""
