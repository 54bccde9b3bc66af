distributed:
  comm:
    require-encryption: true
    tls:
      ca-file: /etc/dask/keys/ca.pem
      scheduler: &member {cert: /etc/dask/keys/member.pem, key: /etc/dask/keys/member.key}
      worker: *member
      client: *member
