# The readiness probe, the preStop hook and the grace period come from the
# Deployment. With a command and no image, a local process stands in for its
# container.
name: stopped as deployment.yaml says
manifest: deployment.yaml
command: [stopdrill-target, drain]
path: /slow?ms=300
expect:
  verdict: pass
