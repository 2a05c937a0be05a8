- insert:
    - id: dsh-memory
      name: dsh-memory
