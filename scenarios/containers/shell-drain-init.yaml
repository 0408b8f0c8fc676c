# An init makes it worse: the shell dies of the signal, the container exits 143 at once, and the
# server is killed unawares. Build the image with scripts/images.
name: shell form, with an init
image: stopdrill-example:shell
init: true
path: /slow?ms=300
grace: 1s
expect:
  verdict: fail
  findings: [dropped]
