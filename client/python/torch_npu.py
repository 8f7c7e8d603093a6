"""Stands in for Huawei's torch_npu."""
