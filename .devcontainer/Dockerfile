# All that the book needs, and all that .ci/run needs in order to install the rest.
FROM rust:1.95-bookworm

RUN apt-get update \
    && apt-get install -y --no-install-recommends bash-completion gdb gfortran iproute2 less man-db npm python3-venv sudo valgrind \
    && rm -rf /var/lib/apt/lists/* \
    && rustup component add clippy rustfmt rust-src \
    && rustup target add wasm32-unknown-unknown

COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/micromamba
RUN micromamba create -qy -p /opt/mdbook -c conda-forge 'mdbook=0.5' \
    && ln -s /opt/mdbook/bin/mdbook /usr/local/bin/mdbook \
    && micromamba clean -qay

# The checkout is mounted from outside, and has another owner.
RUN git config --system safe.directory '*'
