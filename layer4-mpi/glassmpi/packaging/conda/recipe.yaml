# For rattler-build. It repacks the tarball, whose programs need nothing but glibc and libgcc_s:
#   GLASSMPI_TARBALL=$(realpath target/packages/glassmpi-*.tar.gz) rattler-build build \
#       --recipe layer4-mpi/glassmpi/packaging/conda --output-dir target/packages/conda
context:
  tarball: ${{ env.get("GLASSMPI_TARBALL") }}

package:
  name: glassmpi
  version: ${{ (tarball | split("/") | last | split("-"))[1] }}

source:
  path: ${{ tarball }}

build:
  number: 0
  script:
    - cp -a bin include lib share "$PREFIX"
    - bash "$RECIPE_DIR/../for-environment" "$PREFIX"
  # The tree can be moved as it is, and `glassmpi doctor` knows the library by its bytes.
  dynamic_linking:
    binary_relocation: false
    missing_dso_allowlist: ["libgcc_s.so.1"]
  prefix_detection:
    ignore: true

requirements:
  run:
    - __glibc >=2.28
  # Every MPI wants the same files. MPICH's `external` builds are empty, and let in the packages that
  # were built for it.
  run_constraints:
    - mpich * external_*
    - openmpi <0a0
    - mvapich <0a0
    - impi_rt <0a0

tests:
  - script:
      - glassmpi --version
      - mpiexec -n 2 true
      - test -f "$PREFIX/lib/libmpi.so.12"

about:
  summary: An MPI library that you can see through, with mpicc, mpiexec and a book
  license: MIT OR Apache-2.0
  license_file:
    - share/doc/glassmpi/LICENSE-APACHE
    - share/doc/glassmpi/LICENSE-MIT
