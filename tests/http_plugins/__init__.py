"""HTTP plugins and the OpenAPI import, against mocks on loopback."""
