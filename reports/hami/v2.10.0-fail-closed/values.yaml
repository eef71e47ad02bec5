scheduler:
  admissionWebhook:
    failurePolicy: Fail
