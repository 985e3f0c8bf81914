"""The networks of the benchmark, with PyTorch's answers. make_workloads.py is the command."""
