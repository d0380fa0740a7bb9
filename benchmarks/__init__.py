"""The real `ragbots run` against the loopback fakes. docs/performance.md gives the method and the figures."""
