# A self-assessment: Home Assistant grades no custom integration.
rules:
  # Bronze
  action-setup: done
  appropriate-polling:
    status: exempt
    comment: No entity polls, and no provider is polled.
  brands:
    status: done
    comment: The icons are in brand/, where a custom integration keeps them.
  common-modules: done
  config-flow: done
  config-flow-test-coverage: done
  dependency-transparency:
    status: todo
    comment: >
      Every requirement is open source and published as a wheel. It has not been
      confirmed that each is built and published by a public CI pipeline.
  docs-actions: done
  docs-conditions:
    status: exempt
    comment: There are no conditions.
  docs-high-level-description: done
  docs-installation-instructions: done
  docs-removal-instructions: done
  docs-triggers:
    status: exempt
    comment: There are no triggers. The events are in docs/actions.md.
  entity-event-setup: done
  entity-unique-id: done
  has-entity-name: done
  runtime-data:
    status: done
    comment: What all entries share, such as the index, is in hass.data.
  test-before-configure:
    status: done
    comment: The user can skip the test, for a server that cannot list its models.
  test-before-setup: done
  unique-config-entry: done

  # Silver
  action-exceptions:
    status: done
    comment: >
      run_function responds with a function's error, because its job is to show what
      the model would get.
  config-entry-unloading: done
  docs-configuration-parameters: done
  docs-installation-parameters: done
  entity-unavailable:
    status: exempt
    comment: >
      No entity shows data that is fetched, so none goes stale. Only a request reveals
      an outage, and its caller is told the cause. An agent marked unavailable would
      stay so after the server is back, unless the provider were polled.
  integration-owner:
    status: todo
    comment: The code owner in the manifest is a placeholder.
  log-when-unavailable:
    status: exempt
    comment: >
      Nothing is polled, so nothing repeats in the log. A message that fails logs one
      warning, and a failed set-up is logged by Home Assistant.
  parallel-updates: done
  reauthentication-flow: done
  test-coverage:
    status: done
    comment: scripts/test --coverage enforces it, with the worker processes measured.

  # Gold
  devices: done
  diagnostics: done
  discovery:
    status: exempt
    comment: Model servers do not announce themselves.
  discovery-update-info:
    status: exempt
    comment: Model servers do not announce themselves.
  docs-data-update: done
  docs-examples: done
  docs-known-limitations: done
  docs-supported-devices:
    status: done
    comment: docs/reference.md lists the providers, and what each was tested against.
  docs-supported-functions: done
  docs-troubleshooting: done
  docs-use-cases: done
  dynamic-devices:
    status: exempt
    comment: Each device is a subentry that the user adds.
  entity-category: done
  entity-device-class:
    status: exempt
    comment: No device class fits a count of tokens.
  entity-disabled-by-default:
    status: exempt
    comment: The sensors change only when a model is asked, and show what it costs.
  entity-translations: done
  exception-translations:
    status: done
    comment: A detail that fills a placeholder, such as a parser's reason, is English.
  icon-translations: done
  reconfiguration-flow: done
  repair-issues: done
  stale-devices:
    status: exempt
    comment: Each device is removed with its subentry.

  # Platinum
  async-dependency:
    status: done
    comment: >
      The providers are called asynchronously. The libraries that read documents
      only compute, and do so in worker processes.
  inject-websession:
    status: done
    comment: >
      Every provider gets Home Assistant's client. A request to a URL that a model may have
      chosen has a session of its own, which checks the address that it connects to.
  strict-typing:
    status: todo
    comment: >
      The integration passes strict mypy, but compressed-rtf, olefile, pypdfium2 and
      xlrd ship no type information.
