"""Task Master, which keeps tasks and subtasks under tags."""
