# Build the binary first: CGO_ENABLED=0 go build -o receiver ../go
FROM scratch
COPY receiver /receiver
ENTRYPOINT ["/receiver"]
