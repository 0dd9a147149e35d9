"""Each rank writes every n-th row of one HDF5 file, plain and compressed, and reads all of them back."""

import h5py
import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
assert MPI.Get_library_version().startswith("Glass MPI")
whole = np.arange(world.size * 64 * 500, dtype="f8").reshape(-1, 500)
mine = slice(world.rank, None, world.size)
with h5py.File("slabs.h5", "w", driver="mpio", comm=world) as file:
    file.create_dataset("independent", whole.shape, "f8")[mine] = whole[mine]
    for name, options in [("collective", {}), ("compressed", {"chunks": (16, 100), "compression": "gzip"})]:
        dataset = file.create_dataset(name, whole.shape, "f8", **options)
        with dataset.collective:
            dataset[mine] = whole[mine]
with h5py.File("slabs.h5", "r") as file:
    assert len(file) == 3 and all((file[name][:] == whole).all() for name in file)
