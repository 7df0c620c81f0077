# SARIF is measured as GitHub will get it: compressed.
LIBRARIES += -lz
