"""What the missions of tasks and conversations share: processes, logs and remarks."""
