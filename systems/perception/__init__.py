"""Sight and hearing, decided for each observer alone. They write evidence, and believe nothing."""
