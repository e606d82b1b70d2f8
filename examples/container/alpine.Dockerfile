# PHP-FPM on Alpine with preheat, and no Rust in the final image. In the checkout:
#
#   docker build -f examples/container/alpine.Dockerfile --build-arg PHP_VERSION=8.4 -t php-preheat .

ARG PHP_VERSION=8.2

FROM php:${PHP_VERSION}-fpm-alpine AS build
COPY --from=rust:1.95-alpine /usr/local/cargo /usr/local/cargo
COPY --from=rust:1.95-alpine /usr/local/rustup /usr/local/rustup
ENV CARGO_HOME=/usr/local/cargo RUSTUP_HOME=/usr/local/rustup PATH=/usr/local/cargo/bin:$PATH
RUN apk add --no-cache $PHPIZE_DEPS clang-dev
WORKDIR /preheat
COPY Cargo.toml Cargo.lock build.rs ./
COPY .cargo .cargo
COPY src src
COPY pie/config.m4 pie/Makefile.frag pie/
WORKDIR /preheat/pie
RUN phpize && ./configure && make && strip --strip-debug modules/preheat.so && make install INSTALL_ROOT=/staged

FROM php:${PHP_VERSION}-fpm-alpine
COPY --from=build /staged /
RUN echo extension=preheat >"$PHP_INI_DIR/conf.d/preheat.ini" && php --ri preheat
