const projects = ['Apollo', 'Beacon', 'Comet'].map((name) => ({ name, state: 'active' }));

function list(actions) {
  for (const project of projects) {
    project.row = document.querySelector('#projects').insertRow();
    project.row.insertCell().textContent = project.name;
    for (const [label, action] of Object.entries(actions)) {
      const button = project.row.insertCell().appendChild(document.createElement('button'));
      button.textContent = label;
      button.onclick = () => action(project);
    }
  }
}

function rename(project, name) {
  const message = project.name + ' is now called ' + name;
  project.row.cells[0].textContent = project.name = name;
  return message;
}

function mark(project, state) {
  project.state = state;
  project.row.remove();
  return project.name + ' was ' + state;
}
