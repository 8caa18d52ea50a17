"""Writes the files of this folder, which is where it must be run. They were made with NumPy 2.5.4."""

import numpy

numbers = numpy.arange(24, dtype=numpy.float32)
cube = numbers.reshape(2, 3, 4)

# Each of these holds 0 to 23.
for name in ["int8", "uint16", "int64", "uint64", "float16", "float32", "float64"]:
    numpy.save(name, numbers.astype(name))
numpy.save("cube", cube)
numpy.save("fortran", numpy.asfortranarray(cube))
numpy.save("big-endian", numbers.astype(">f4"))
for major in [2, 3]:
    with open(f"version{major}.npy", "wb") as file:
        numpy.lib.format.write_array(file, numbers, version=(major, 0))

numpy.save("scalar", numpy.float32(2.5))
numpy.save("bool", [True, False, True])

# These are refused.
numpy.savez("archive", numbers)
numpy.save("objects", numpy.array([1, None]))
numpy.save("records", numpy.zeros(2, dtype=[("x", "f4"), ("n", "i4")]))
numpy.save("complex", numpy.zeros(2, dtype="c8"))
numpy.save("strings", ["1", "2"])
numpy.save("no-elements", numpy.zeros((2, 0)))
