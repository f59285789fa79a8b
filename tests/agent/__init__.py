"""Tests of the agent plugin, against mock providers."""
