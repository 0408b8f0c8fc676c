# In exec form the server is PID 1, and drains on the stop signal. Build the image with
# scripts/images.
name: exec form, drains
image: stopdrill-example:exec
path: /slow?ms=300
expect:
  verdict: pass
