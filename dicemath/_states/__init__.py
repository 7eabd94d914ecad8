"""The state graph, into which every chain and game explores its rules, exact or in floats."""
