# Debian's webhook package (apt-get install webhook), unmodified.
#   WEBHOOK_SECRET=example-secret SCRIPT=deploy.sh dejahook run        finds the second line
#   WEBHOOK_SECRET=example-secret SCRIPT=deploy-once.sh dejahook run   passes
provider: github
receiver:
  url: http://127.0.0.1:${PORT:-9000}/hooks/deploy
  secret: ${WEBHOOK_SECRET}
  exec: SCRIPT=${SCRIPT:-deploy.sh} webhook -ip 127.0.0.1 -port ${PORT:-9000} -template -hooks hooks.json
effects:
  deploy:
    file: deploys.log
