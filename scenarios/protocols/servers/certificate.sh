#!/bin/sh
# Makes a self-signed cert.pem and key.pem in the folder given.
exec openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 \
  -subj /CN=localhost -keyout "$1/key.pem" -out "$1/cert.pem"
