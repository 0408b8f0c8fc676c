# scripts/images fills root/ with stopdrill-target, dash as /bin/sh, sleep and their libraries.
FROM scratch
COPY root /
# The container's own 127.0.0.1 cannot be reached from outside it.
ENV HOST=0.0.0.0
EXPOSE 8080
